// The results of DESCRIBE, which can also stand in a FROM.

#pragma once

#include "commands/session/context.h"

namespace bayou::commands {

// `current` completes the table's name.
Rows Describe(const ast::DescribeTable& statement, const SchemaName& current, Context& context);

Rows DescribeColumns(const Schema& schema);
Rows DescribeHistory(const OpenTable& table, std::optional<int64_t> limit, Workers& workers);
Rows DescribeDetail(const OpenTable& table);

// The properties as Spark shows them: with the protocol and the clustering columns among them.
delta::Properties ShownProperties(const delta::Definition& table);

// The columns of a table or a temporary view.
Schema ColumnsOf(const ast::Name& name, Context& context);

}  // namespace bayou::commands
