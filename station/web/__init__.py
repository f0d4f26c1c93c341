"""Everything a person sees, and every HTTP route. The pages need no build step and no internet."""
