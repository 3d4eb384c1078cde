"""The parts of the window that every panel uses: commands, jobs, notices, settings and the theme."""
