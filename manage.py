#!/usr/bin/env python
from peerassess.cli import main

if __name__ == "__main__":
    main()
