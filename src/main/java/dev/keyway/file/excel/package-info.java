/** Excel workbooks. */
@NullMarked
package dev.keyway.file.excel;

import org.jspecify.annotations.NullMarked;
