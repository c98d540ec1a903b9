"""The review dock, menus and layer styles."""
