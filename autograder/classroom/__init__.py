"""What surrounds the scores: intake, the nbgrader gradebook, LMS formats and reports."""
