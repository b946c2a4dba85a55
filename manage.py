#!/usr/bin/env python
from termkin.cli import main

if __name__ == "__main__":
    main()
