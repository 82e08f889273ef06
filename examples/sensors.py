"""The trend of every sensor, per day, from a folder of Parquet files. Run make_data.py first."""

import slopewise as sw

trends = sw.fit_groups("readings/*.parquet", y="value", x="time", by="sensor", adjust="bh")
print(trends["status"].value_counts())
print(trends.filter(trends["p_adjusted"] < 0.05).select("sensor", "slope", "conf_low", "conf_high"))
trends.write_csv("trends.csv")
