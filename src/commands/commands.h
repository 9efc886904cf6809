// One function for each statement, defined in the file of that name. A command that loses a race
// throws delta::Conflict, and is then run again from its start with a new Context.

#pragma once

#include "commands/session/context.h"
#include "sql/syntax/statement.h"

namespace bayou::commands {

Rows Run(const ast::AlterState& statement, Context& context);
Rows Run(const ast::AlterTable& statement, Context& context);
Rows Run(const ast::ApplyChanges& statement, Context& context);
Rows Run(const ast::CheckTable& statement, Context& context);
Rows Run(const ast::CloneTable& statement, Context& context);
Rows Run(const ast::ConvertToDelta& statement, Context& context);
Rows Run(const ast::CopyInto& statement, Context& context);
Rows Run(const ast::CreateSchema& statement, Context& context);
Rows Run(const ast::CreateTable& statement, Context& context);
Rows Run(const ast::CreateView& statement, Context& context);
Rows Run(const ast::Delete& statement, Context& context);
Rows Run(const ast::DescribeQuery& statement, Context& context);
Rows Run(const ast::DescribeSchema& statement, Context& context);
Rows Run(const ast::DescribeState& statement, Context& context);
Rows Run(const ast::DescribeTable& statement, Context& context);
Rows Run(const ast::Drop& statement, Context& context);
Rows Run(const ast::Explain& statement, Context& context);
Rows Run(const ast::Insert& statement, Context& context);
Rows Run(const ast::Merge& statement, Context& context);
Rows Run(const ast::Optimize& statement, Context& context);
Rows Run(const ast::Refresh& statement, Context& context);
Rows Run(const ast::Reorg& statement, Context& context);
Rows Run(const ast::Reset& statement, Context& context);
Rows Run(const ast::Restore& statement, Context& context);
Rows Run(const ast::Set& statement, Context& context);
Rows Run(const ast::Show& statement, Context& context);
Rows Run(const ast::Truncate& statement, Context& context);
Rows Run(const ast::Update& statement, Context& context);
Rows Run(const ast::Use& statement, Context& context);
Rows Run(const ast::Vacuum& statement, Context& context);

}  // namespace bayou::commands
