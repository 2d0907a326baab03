"""The wizards and dialogs that edit a recipe."""
