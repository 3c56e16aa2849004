#!/usr/bin/env python
from maintenance.project.cli import main

if __name__ == "__main__":
    main()
