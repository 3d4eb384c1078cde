"""What lies beneath the formats: cells, sheets, XML and archives."""
