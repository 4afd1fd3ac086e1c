#!/usr/bin/env python
from reservo_site.cli import main

if __name__ == "__main__":
    main()
