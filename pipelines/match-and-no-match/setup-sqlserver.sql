IF OBJECT_ID('borrower') IS NULL BEGIN
  CREATE TABLE borrower (id INT, name NVARCHAR(50));
  INSERT INTO borrower VALUES
    (1, 'Imani'), (2, 'Bastien'), (3, 'Ravi'), (4, 'Solveig');
END;

IF OBJECT_ID('loan') IS NULL BEGIN
  CREATE TABLE loan (tool NVARCHAR(50), borrower_id INT, lent_on DATE);
  INSERT INTO loan VALUES
    ('Drill', 2, '2024-05-20'),
    ('Drill', 1, '2024-05-02'),
    ('ladder', 3, '2024-05-03'),
    ('Ladder', 4, '2024-05-11'),
    ('SANDER', 3, '2024-05-15');
END;

IF OBJECT_ID('loan_summary') IS NULL BEGIN
  CREATE TABLE loan_summary (borrowed INT, never_borrowed INT);
  INSERT INTO loan_summary VALUES
    (0, 0);
END;
