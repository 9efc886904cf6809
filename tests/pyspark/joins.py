"""Joins two frames in every way."""

from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()

people = spark.createDataFrame(
    [(1, "Asha", 10), (2, "Ben", 20), (3, "Chitra", None)], "id int, name string, team int"
)
teams = spark.createDataFrame([(10, "data"), (30, "web")], "team int, name string")
for how in ["inner", "left", "right", "full_outer", "left_semi", "left_anti"]:
    print(how)
    people.join(teams, "team", how).orderBy("team").show()

joined = people.join(teams, people.team == teams.team, "left")
joined.select(people.name, teams["name"].alias("team_name"), people.id + 1).orderBy(
    people.id
).show()
print(joined.columns, joined.drop(teams.team).columns, joined.drop("name").columns)
people.join(teams, ["team"], "left").where(teams.team.isNull()).select(people["*"]).orderBy(
    "id"
).show()
print(people.crossJoin(teams).count())
