"""One module for each command, named after it. Each has the public function and its result class."""
