/** The transaction in which a run's writes to one database become visible. */
@NullMarked
package dev.keyway.jdbc.publish;

import org.jspecify.annotations.NullMarked;
