/** JSON and JSON Lines. */
@NullMarked
package dev.keyway.file.json;

import org.jspecify.annotations.NullMarked;
