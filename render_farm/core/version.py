"""What this release is called, and which pictures it makes."""

VERSION = "0.1.0"

# Raised by any release that draws an unchanged scene differently, so that a golden lock can say why it fails.
PICTURE_VERSION = 2
