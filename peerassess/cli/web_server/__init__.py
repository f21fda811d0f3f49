"""What lies between the network and Django.

A request is received whole by one of many threads that only wait (`receiving`), and is then worked on by one
of a few (`request_threads`), which take their connections from a `pool`. The setting `WEB_SERVER` names the
module that starts the server itself.
"""
