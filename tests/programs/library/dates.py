# ipupyc: --tile-memory 2M
# ipupyc-test: no-stress
import calendar
import copy
import datetime
import time

EVERYTHING = " ".join("%" + letter for letter in [*"aAbBcCdDeFgGhHIjklmMpPrRSTuUVwWxXyY%", "-d"])
for seconds in *range(-2_300_000_000, 4_200_000_000, 123_456_789), *range(-259200, 432000, 86400):
    moment = time.gmtime(seconds)
    print(moment, calendar.timegm(moment), time.strftime(EVERYTHING, moment), time.asctime(moment))

start = datetime.datetime(2024, 2, 28, 23, 30, tzinfo=datetime.timezone.utc)
later = start + datetime.timedelta(hours=30)
print(later, f"{later:%A %d %B %Y %z}", later.timetuple().tm_yday, later.timestamp())
print(datetime.datetime.strptime("3 March 2021", "%d %B %Y"), calendar.month(2024, 2))
moment = copy.copy(time.struct_time((*moment, "CET", 3600)))
print(moment, moment.tm_zone, moment.tm_gmtoff)
