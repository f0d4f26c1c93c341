"""What can go wrong with a profile. Each message is one line that names the cause and the remedy."""


class ProfileError(ValueError):
    """A profile cannot be read, written or made."""


class DamagedFileError(ProfileError):
    """A file of the profile does not hold what it should. It is left as it is."""


class NewerFileError(ProfileError):
    """A file of the profile was written by a later release."""
