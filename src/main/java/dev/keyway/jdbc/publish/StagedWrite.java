package dev.keyway.jdbc.publish;

import dev.keyway.io.Part;
import dev.keyway.jdbc.write.DatabaseWrite;
import dev.keyway.jdbc.write.EarlyLoad;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A write with the parts that its sink staged, in the order of their rows.
 *
 * @param early what may have loaded the first of them, if it is its transaction's only write
 */
public record StagedWrite(
    String step, DatabaseWrite write, List<Part> parts, @Nullable EarlyLoad early) {}
