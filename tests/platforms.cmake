# Wayland, and builds elsewhere.
