IF OBJECT_ID('code_title') IS NULL BEGIN
  CREATE TABLE code_title (code NVARCHAR(10), name NVARCHAR(50));
  INSERT INTO code_title VALUES
    ('MS', 'Ms'), ('DR', 'Doctor');
END;

IF OBJECT_ID('code_country') IS NULL BEGIN
  CREATE TABLE code_country (code NVARCHAR(10), name NVARCHAR(50));
  INSERT INTO code_country VALUES
    ('032', 'Argentina'), ('056', 'Belgium'), ('882', 'Samoa');
END;

IF OBJECT_ID('code_language') IS NULL BEGIN
  CREATE TABLE code_language (code NVARCHAR(10), name NVARCHAR(50));
  INSERT INTO code_language VALUES
    ('en', 'English'), ('es', 'Spanish'), ('nl', 'Dutch');
END;

IF OBJECT_ID('code_subject') IS NULL BEGIN
  CREATE TABLE code_subject (code NVARCHAR(10), name NVARCHAR(50));
  INSERT INTO code_subject VALUES
    ('GEO', 'Geology'), ('LAW', 'Law'), ('MUS', 'Music');
END;

IF OBJECT_ID('code_list') IS NULL BEGIN
  CREATE TABLE code_list (kind NVARCHAR(10), code NVARCHAR(10), name NVARCHAR(50));
  INSERT INTO code_list VALUES
    ('campus', 'N', 'North'), ('campus', 'S', 'South'),
    ('mode', 'F', 'Full time'), ('mode', 'P', 'Part time'),
    ('level', '1', 'Bachelor'), ('level', '2', 'Master'),
    ('funding', 'F', 'Fees'), ('funding', 'S', 'Scholarship');
END;
