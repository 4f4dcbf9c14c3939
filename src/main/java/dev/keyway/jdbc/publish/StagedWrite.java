package dev.keyway.jdbc.publish;

import dev.keyway.jdbc.write.DatabaseWrite;
import dev.keyway.jdbc.write.EarlyLoad;
import dev.keyway.jdbc.write.StagedRows;
import org.jspecify.annotations.Nullable;

/**
 * A write with what its sink staged.
 *
 * @param early what may have loaded the first parts, if it is its transaction's only write
 */
public record StagedWrite(
    String step, DatabaseWrite write, StagedRows rows, @Nullable EarlyLoad early) {}
