"""The Report: scores, raters, behaviour and model versions."""
