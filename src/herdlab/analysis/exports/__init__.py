"""The summary table in its file formats, and the runs in the IOHprofiler format."""
