"""The one-vs-all support vector machines of the two presets, and their calibration."""
