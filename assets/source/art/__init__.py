"""The art, font and sounds of Escort."""
