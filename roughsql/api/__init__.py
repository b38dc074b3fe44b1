"""One function a job. Each opens a workspace, does the job and returns a report."""
