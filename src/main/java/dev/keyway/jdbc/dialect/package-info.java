/** One class for each database. */
@NullMarked
package dev.keyway.jdbc.dialect;

import org.jspecify.annotations.NullMarked;
