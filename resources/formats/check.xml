<?xml version="1.0"?>
<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet" xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
<Worksheet ss:Name="check"><Table>
<Row><Cell><Data ss:Type="String">amount</Data></Cell><Cell><Data ss:Type="String">fraud</Data></Cell></Row>
<Row><Cell><Data ss:Type="Number">1.5</Data></Cell><Cell><Data ss:Type="String">no</Data></Cell></Row>
<Row><Cell><Data ss:Type="Number">2.5</Data></Cell><Cell><Data ss:Type="String">yes</Data></Cell></Row>
<Row><Cell><Data ss:Type="Number">3.5</Data></Cell><Cell><Data ss:Type="String">no</Data></Cell></Row>
</Table></Worksheet>
</Workbook>
