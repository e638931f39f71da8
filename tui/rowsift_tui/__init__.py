"""The rowsift command and its workbench."""
