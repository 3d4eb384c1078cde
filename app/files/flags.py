"""What the window calls the options that the command line has flags for."""

_FLAGS = {
    "--rater NAME": "the other rater's name",
    "--replace": "the option “Overwrite my labels”",
    "--recording": "the option “Recording”",
    "--without-media": "the option “Make a recording”",
    "--time-column": "the preview's “Time column”",
    "--time-unit": "the preview's “Its unit”",
    "--label-column": "the preview's “Label column”",
    "--rate": "File ▸ Set the rate",
    "--predicted": "“Fill in with predictions”",
    "--folder photos": "File ▸ Import a folder of separate photos",
}


def in_our_words(text: str) -> str:
    """The readers' and writers' messages name the command line's flags."""
    for flag, words in _FLAGS.items():
        text = text.replace(flag, words)
    return text
