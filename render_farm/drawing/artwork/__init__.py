"""Pictures that users bring, and what is made of them."""
