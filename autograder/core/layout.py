"""The names that the build gives to a lesson's cells. Each is the cell's id and its grade id."""

SETUP = "setup"
WRITTEN = "written"
WRITTEN_STUB = "YOUR ANSWER HERE"
DEMO_TAG = "demo"
# The key in a notebook's metadata that holds {"lesson": id, "version": digest of its cells}.
METADATA_KEY = "attention_course"


def answer_id(exercise: str) -> str:
    return f"answer-{exercise}"


def check_id(exercise: str) -> str:
    return f"check-{exercise}"
