# More items than the compiler keeps in registers at once.

# fmt: off
def collect(*values, **named):
    return sum(values), len(values), list(named)[::11]


def build(n):
    print([n*0, n, n*2, n, n*4, n, n*6, n, n*8, n, n*10, n, n*12, n, n*14, n, n*16, n,
          n*18, n, n*20, n, n*22, n, n*24, n, n*26, n, n*28, n, n*30, n, n*32, n])
    print((0, n, 2, n, 4, n, 6, n, 8, n, 10, n, 12, n, 14, n, 16, n, 18, n, 20, n, 22, n,
          24, n, 26, n, 28, n, 30, n, 32, n))
    print({0:n*0, 1:n*1, 2:n*2, 3:n*3, 4:n*4, 5:n*5, 6:n*6, 7:n*7, 8:n*8, 9:n*9, 10:n*10,
          11:n*11, 12:n*12, 13:n*13, 14:n*14, 15:n*15, 16:n*16, 17:n*17, 18:n*18, 19:n*19,
          20:n*20, 21:n*21, 22:n*22, 23:n*23, 24:n*24, 25:n*25, 26:n*26, 27:n*27, 28:n*28,
          29:n*29, 30:n*30, 31:n*31, 32:n*32, 0:n*33})
    print(collect(0, n, 2, n, 4, n, 6, n, 8, n, 10, n, 12, n, 14, n, 16, n, 18, n, 20, n,
          22, n, 24, n, 26, n, 28, n, 30, n, 32, n))
    print(collect(n, k0=n, k1=n, k2=n, k3=n, k4=n, k5=n, k6=n, k7=n, k8=n, k9=n, k10=n,
          k11=n, k12=n, k13=n, k14=n, k15=n, k16=n, k17=n, k18=n, k19=n, k20=n, k21=n,
          k22=n, k23=n, k24=n, k25=n, k26=n, k27=n, k28=n, k29=n, k30=n, k31=n, k32=n,
          k33=n))
    print(f"{n}-{n}+{n}" f"{n}-{n}+{n}" f"{n}-{n}+{n}" f"{n}-{n}+{n}" f"{n}-{n}+{n}"
          f"{n}-{n}+{n}" f"{n}-{n}+{n}" f"{n}-{n}+{n}" f"{n}-{n}+{n}" f"{n}-{n}+{n}"
          f"{n}-{n}+{n}" f"{n}-{n}+{n}" f"{n}-{n}+{n}" f"{n}-{n}+{n}")


build(3)
