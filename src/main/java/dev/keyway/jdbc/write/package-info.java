/** Tables and statements as destinations: append, replace, update and upsert. */
@NullMarked
package dev.keyway.jdbc.write;

import org.jspecify.annotations.NullMarked;
