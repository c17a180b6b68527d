"""Takes Python blocks out of C++ and writes C++ that calls them.

    Source -> scanner -> regions -> blocks (bindings, margin, bytecode) -> writer -> C++

The work is textual: it knows neither types nor which `#if` branch is live. Everything here but
`scanner` also runs on tiles, so it is plain Python, and this file imports nothing.
"""
