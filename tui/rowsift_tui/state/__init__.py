"""What the workbench holds. Nothing here imports Textual."""
