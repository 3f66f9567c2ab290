"""The verbs behind the commands. They return frozen dataclasses and print nothing."""
