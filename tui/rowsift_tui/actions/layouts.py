"""Combining sources whose columns differ."""
