/** Excel workbooks. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.file.excel;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
