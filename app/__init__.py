"""The service: everything that touches a socket, a file or a database."""

from app.kernels import find_room_for_kernels

find_room_for_kernels()
