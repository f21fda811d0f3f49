"""A made-up course to try the product on. Only `peerassess demo` loads this package."""
