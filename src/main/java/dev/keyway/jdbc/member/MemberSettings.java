package dev.keyway.jdbc.member;

import dev.keyway.data.Schema;
import dev.keyway.data.Variables;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How {@code missing: insert} makes a member.
 *
 * @param values further columns of the table, by name
 * @param generate a column that gets the table's greatest value plus one
 * @param call a statement that runs once a member, in place of the INSERT
 * @param outputs what the lookup calls its taken columns, in their order; a call may use these
 *     names
 */
public record MemberSettings(
    Schema values,
    @Nullable String generate,
    @Nullable String call,
    List<String> outputs,
    Variables variables) {}
