"""`relate`: how an older and a newer note stand to each other. A model reads them, and code keeps what is exact."""
