"""What rowsift proposes: types, warnings and fixes."""
