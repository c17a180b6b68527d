"""A token goes round a ring of tiles, and each adds its own number.

ipupyc run samples/small_cores/ring.py --target riscv32 --tiles 16 --tile-memory 32K
"""

import tile

LAPS = 3

following = (tile.id + 1) % tile.count
preceding = (tile.id - 1) % tile.count

token = 0
for lap in range(LAPS):
    if tile.id == 0:
        tile.send(token, following)
        token = tile.recv(preceding)
        print("after lap", lap + 1, "the token is", token)
    else:
        token = tile.recv(preceding) + tile.id
        tile.send(token, following)
