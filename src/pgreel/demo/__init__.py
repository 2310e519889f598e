"""A simulated operator. Its data is invented, and proves nothing about accuracy."""
