#include "delta/column_metadata.h"
#include "delta/schema_json.h"
#include "table_fixture.h"

namespace bayou::delta {
namespace {

class DefinitionTest : public TableFixture {
 protected:
  Definition Define(TableSpec spec) {
    Transaction transaction = Begin();
    transaction.Define(std::move(spec));
    return transaction.definition();
  }

  Protocol ProtocolWith(Properties properties) {
    return Define({.schema = {{"id", TypeId::kLong}}, .properties = std::move(properties)})
        .protocol();
  }

  std::string Refusal(TableSpec spec) {
    return ErrorClassOf([&] { Define(std::move(spec)); });
  }
};

TEST_F(DefinitionTest, SchemasSurviveTheirJson) {
  const std::string json =
      R"({"type":"struct","fields":[{"name":"a \"b\"","type":{"type":"map","keyType":"long",)"
      R"x("valueType":{"type":"array","elementType":"decimal(38,2)","containsNull":false},)x"
      R"("valueContainsNull":true},"nullable":false,"metadata":{"x":[1.50,{"y":null}]}},)"
      R"({"name":"t","type":"interval day to hour","nullable":true,"metadata":{}}]})";
  EXPECT_EQ(SchemaToJson(SchemaFromJson(json)), json);
  EXPECT_EQ(ErrorClassOf([] { TypeFromJson("\"geometry\""); }), "UNSUPPORTED_DATATYPE");
  EXPECT_EQ(
      ErrorClassOf([] { SchemaFromJson(std::string(100000, '[') + std::string(100000, ']')); }),
      "DELTA_INVALID_SCHEMA");
}

TEST_F(DefinitionTest, TheProtocolRisesOnlyAsFarAsNeeded) {
  EXPECT_EQ(ProtocolWith({{"delta.appendOnly", "true"}}), (Protocol{1, 2}));
  EXPECT_EQ(ProtocolWith({{"delta.constraints.c", "id > 0"}}), (Protocol{1, 3}));
  EXPECT_EQ(ProtocolWith({{"delta.minReaderVersion", "2"}, {"delta.minWriterVersion", "5"}}),
            (Protocol{2, 5}));
  EXPECT_EQ(ProtocolWith({{"delta.enableRowTracking", "true"}}),
            (Protocol{1, 7, {}, {"appendOnly", "domainMetadata", "invariants", "rowTracking"}}));
  EXPECT_EQ(ProtocolWith({{"DELTA.ENABLEDELETIONVECTORS", "TRUE"}}),
            (Protocol{3, 7, {"deletionVectors"}, {"appendOnly", "deletionVectors", "invariants"}}));
}

TEST_F(DefinitionTest, BadSpecsAreRefusedByName) {
  const Schema schema = {{"id", TypeId::kLong}};
  EXPECT_EQ(Refusal({{{"a", TypeId::kLong}, {"A", TypeId::kLong}}}),
            "DELTA_DUPLICATE_COLUMNS_FOUND");
  EXPECT_EQ(Refusal({{{"a b", TypeId::kLong}}}), "DELTA_INVALID_CHARACTERS_IN_COLUMN_NAMES");
  const DataType required = DataType::Struct({{"x", TypeId::kLong, false}});
  EXPECT_EQ(Refusal({{{"a", DataType::Array(required)}}}), "DELTA_NESTED_NOT_NULL_CONSTRAINT");
  Field identity{"id", TypeId::kInteger};
  SetIdentity(identity, {});
  EXPECT_EQ(Refusal({{identity}}), "DELTA_IDENTITY_COLUMNS_UNSUPPORTED_DATA_TYPE");
  EXPECT_EQ(Refusal({schema, {"id"}}), "DELTA_CANNOT_USE_ALL_COLUMNS_FOR_PARTITION");
  EXPECT_EQ(Refusal({schema, {}, {{"delta.appendOnyl", "true"}}}), "DELTA_UNKNOWN_CONFIGURATION");
  EXPECT_EQ(Refusal({schema, {}, {{"delta.logRetentionDuration", "1 month"}}}),
            "DELTA_INVALID_TABLE_PROPERTY");
  EXPECT_EQ(Refusal({schema, {}, {{"delta.enableIcebergCompatV2", "true"}}}),
            "DELTA_UNSUPPORTED_FEATURES_IN_CONFIG");
}

TEST_F(DefinitionTest, NoFileIsWrittenForAVoidThatItCannotLeaveOut) {
  const auto outcome = [](const DataType& type) {
    const Metadata metadata{.schema_string = SchemaToJson({{"id", TypeId::kLong}, {"x", type}})};
    return ErrorClassOf([&] { NewDataFilePath(Definition({}, metadata, ""), {}); });
  };
  const DataType partly_void = DataType::Struct({{"a", TypeId::kLong}, {"b", TypeId::kVoid}});
  EXPECT_EQ(outcome(partly_void), "no error");
  for (const DataType& type :
       {DataType::Struct({{"b", TypeId::kVoid}}), DataType::Array(partly_void),
        DataType::Map(TypeId::kString, TypeId::kVoid)}) {
    EXPECT_EQ(outcome(type), "DELTA_CANNOT_WRITE_EMPTY_SCHEMA") << type.ToString();
  }
}

TEST_F(DefinitionTest, ADroppedColumnsIdentityIsNeverReused) {
  Create({.schema = {{"a", TypeId::kLong}, {"b", TypeId::kLong}}});
  Alter([](TableSpec& spec) { spec.properties["delta.columnMapping.mode"] = "name"; });
  Alter([](TableSpec& spec) { spec.schema.pop_back(); });
  Alter([](TableSpec& spec) {
    spec.schema[0].name = "renamed";
    spec.schema.push_back({"b", TypeId::kLong});
  });

  const Schema physical = Reopen()->definition().physical_schema();
  EXPECT_EQ(physical[0].name, "a");
  EXPECT_TRUE(physical[1].name.starts_with("col-"));
  EXPECT_EQ(physical[1].id, 3);
}

TEST_F(DefinitionTest, WideningIsRecordedOnTheNearestField) {
  Create({.schema = {{"a", DataType::Array(TypeId::kInteger)}},
          .properties = {{"delta.enableTypeWidening", "true"}}});
  Alter([](TableSpec& spec) { spec.schema[0].type = DataType::Array(TypeId::kLong); });
  EXPECT_EQ(Reopen()->definition().schema()[0].metadata.at("delta.typeChanges"),
            R"([{"fromType":"integer","toType":"long","fieldPath":"element"}])");
}

TEST_F(DefinitionTest, StatisticsCoverTheChosenAndTheClusteringColumns) {
  const Schema schema = {{"s", DataType::Struct({{"a", TypeId::kLong}, {"b.c", TypeId::kLong}})},
                         {"d", TypeId::kLong},
                         {"e", TypeId::kLong}};
  EXPECT_EQ(Define({.schema = schema,
                    .properties = {{"delta.dataSkippingNumIndexedCols", "1"}},
                    .clustering_columns = {{"E"}}})
                .indexed_columns(),
            (std::vector<ColumnPath>{{"s", "a"}, {"e"}}));
  EXPECT_EQ(
      Define({schema, {}, {{"delta.dataSkippingStatsColumns", "d, s.`b.c`"}}}).indexed_columns(),
      (std::vector<ColumnPath>{{"s", "b.c"}, {"d"}}));
}

TEST_F(DefinitionTest, RestoringKeepsTheIdentityMark) {
  Field column{"id", TypeId::kLong};
  SetIdentity(column, {});
  const SnapshotPtr first = Create({.schema = {column}});
  Alter([](TableSpec& spec) { SetIdentity(spec.schema[0], {.high_water_mark = 40}); });

  Transaction restore = Begin();
  restore.Adopt(*first);
  EXPECT_EQ(IdentityOf(restore.definition().schema()[0]).value().high_water_mark, 40);
}

}  // namespace
}  // namespace bayou::delta
