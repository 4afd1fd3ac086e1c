# What the sample documents are made of. Every company, street and number here is invented.
en:
  locale: en_GB
  currency: GBP
  vat_rate: "0.20"
  legal_form: Ltd
  name: "{brand} {trade}"
  brands: [Fablewick, Snorkelberry, Quillwhistle, Moonbramble, Tumblethistle, Puddlefinch, Wobblestone, Marzipine,
    Gigglemoor, Noodlebrook, Fiddlefern, Bumblequartz, Doodlewren, Pifflecombe, Muddlemint, Crumpetfield]
  streets: [Imaginary Lane, Storybook Road, Placeholder Street, Daydream Avenue, Riddle Road]
  towns: [Sampleton ZZ1 4AB, Exampleford ZZ7 2QT, Upper Fiction ZZ3 9LM]
  country: United Kingdom
  customer: [Reservo Meeting Rooms Ltd, 1 Specimen Square, Sampleton ZZ1 1AA]
  trades:
    Catering: {Working lunch: 14.50, Coffee and pastries: 6.80, Fruit platter: 22.00, Sparkling water crate: 17.40, Evening canapés: 19.75}
    Audiovisual: {Projector hire: 85.00, Wireless microphone: 32.50, Conference camera: 64.00, Technician on site: 48.00, Display cable set: 12.90}
    Cleaning: {Meeting room clean: 38.00, Carpet treatment: 120.00, Window cleaning: 72.50, Washroom supplies: 26.30, Kitchen deep clean: 145.00}
    Stationery: {Flip chart pad: 7.95, Whiteboard markers: 11.20, Name badges: 18.60, Recycled notebooks: 4.35, Printer paper box: 27.90}
    Furniture: {Stacking chair: 54.00, Folding table: 139.00, Acoustic panel: 88.50, Coat stand: 46.25, Mobile whiteboard: 212.00}
    Florists: {Reception bouquet: 42.00, Table arrangement: 24.50, Potted fern: 19.90, Plant care visit: 35.00, Ceramic planter: 31.75}
  printed:
    invoice: Invoice
    credit_note: Credit note
    invoice_number: Invoice number
    credit_note_number: Credit note number
    issue_date: Invoice date
    second_date: Date of issue
    due_date: Due date
    order_number: Purchase order
    tax_id: VAT number
    customer: Bill to
    columns: [Description, Qty, Unit price, Amount]
    discount: Discount
    subtotal: Subtotal
    tax: VAT
    withholding: Withholding tax
    total: Total
    terms: Please pay by bank transfer. Thank you for your business.
    notice: Sample document. The companies are invented.
    pro_forma: Pro forma invoice
    sent_again: We are sending this again, in case it did not reach you.
    new_account: Please note that our bank details have changed.
  # Labels that the sample type does not have at first.
  unusual:
    order_number: Your reference
    due_date: Settle before
  file: sample-invoice
  stack_file: sample-post-of-the-day
  receipt: |
    {vendor}
    {street}
    {town}

    RECEIPT
    Date: {day}  {time}

    {lines}

    {total}

    Sample document. Thank you!
  receipt_file: sample-receipt
  contract_file: sample-agreement
  contract: |
    SERVICES AGREEMENT

    This Agreement is made between {vendor} (the "Supplier") and {customer} (the "Client").

    1. Services. The Supplier shall provide the services that the Client orders for its meeting rooms.
    2. Commencement. This Agreement is effective as of {start}.
    3. {ending}
    4. Governing law. This Agreement is governed by the laws of Scotland.

    Sample document. The companies are invented.
  ending: This Agreement expires on {end}.
  ending_in_annex: The expiration date is set out in Schedule B.
  annex: |
    SCHEDULE B
    to the agreement between {vendor} and {customer}

    Expiration date: {end}
es:
  locale: es_ES
  currency: EUR
  vat_rate: "0.21"
  legal_form: S.L.
  name: "{trade} {brand}"
  brands: [Gamusino Azul, Birlibirloque, Pamplinera, Tiquismiquis, Cuchufleta, Zarandaja, Paparrucha, Chirimbolo,
    Requetebién, Patatús, Pitiminí, Trampantojo]
  streets: [Calle Imaginaria, Avenida del Ejemplo, Plaza de la Fábula, Camino de Ninguna Parte]
  towns: [00010 Villamuestra, 00240 Puebla del Cuento, 00315 Valdeficción]
  country: España
  customer: [Reservo Salas de Reunión S.L., Plaza del Modelo 1, 00010 Villamuestra]
  trades:
    Cocinas: {Almuerzo de trabajo: 16.50, Café y bollería: 5.90, Bandeja de fruta: 24.00, Caja de agua mineral: 13.20, Cóctel de tarde: 21.75}
    Audiovisuales: {Alquiler de proyector: 90.00, Micrófono inalámbrico: 35.50, Cámara de videoconferencia: 68.00, Técnico en sala: 45.00, Juego de cables: 14.90}
    Limpiezas: {Limpieza de sala: 36.00, Tratamiento de moqueta: 125.00, Limpieza de cristales: 70.50, Material de aseo: 23.40, Limpieza de cocina: 140.00}
    Papelería: {Bloc de rotafolio: 8.45, Rotuladores de pizarra: 10.80, Acreditaciones: 19.60, Cuadernos reciclados: 3.95, Caja de papel: 26.50}
    Muebles: {Silla apilable: 58.00, Mesa plegable: 149.00, Panel acústico: 92.50, Perchero de pie: 44.25, Pizarra móvil: 225.00}
  printed:
    invoice: Factura
    credit_note: Factura rectificativa
    invoice_number: Número de factura
    credit_note_number: Número de factura
    issue_date: Fecha de emisión
    second_date: Fecha de factura
    due_date: Vencimiento
    order_number: Número de pedido
    tax_id: NIF
    customer: Cliente
    columns: [Concepto, Cantidad, Precio, Importe]
    discount: Descuento
    subtotal: Base imponible
    tax: IVA
    withholding: Retención IRPF
    total: Total
    terms: Pago por transferencia bancaria. Gracias por su confianza.
    notice: Documento de muestra. Las empresas son inventadas.
    pro_forma: Factura proforma
    sent_again: Se la enviamos de nuevo, por si no le hubiera llegado.
    new_account: Le informamos de que nuestros datos bancarios han cambiado.
  unusual:
    order_number: Expediente
    due_date: Abonar antes del
  file: muestra-factura
  stack_file: muestra-correo-del-dia
  receipt: |
    {vendor}
    {street}
    {town}

    FACTURA SIMPLIFICADA
    Fecha: {day}  {time}

    {lines}

    {total}

    Documento de muestra. ¡Gracias!
  receipt_file: muestra-tique
  contract_file: muestra-contrato
  contract: |
    CONTRATO DE SERVICIOS

    Entre {vendor} (el "Proveedor") y {customer} (el "Cliente").

    1. Objeto. El Proveedor presta los servicios que el Cliente encargue para sus salas.
    2. Vigencia. El contrato entra en vigor el {start}.
    3. {ending}
    4. Ley aplicable. Este contrato se rige por las leyes de España.

    Documento de muestra. Las empresas son inventadas.
  ending: El contrato finaliza el {end}.
  ending_in_annex: La fecha de vencimiento es la que figura en el Anexo II.
  annex: |
    ANEXO II
    al contrato entre {vendor} y {customer}

    Fecha de vencimiento: {end}
