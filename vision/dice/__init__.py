"""Reading dice: find each one, aim at its top face, read that face."""
