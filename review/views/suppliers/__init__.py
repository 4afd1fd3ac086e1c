"""Our companies, the register of suppliers, and the holds that an admin chooses."""
