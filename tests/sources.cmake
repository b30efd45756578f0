# What pack and unpack do with damaged sources, and with colours.
