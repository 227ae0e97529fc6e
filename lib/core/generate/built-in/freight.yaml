name: freight
title: Freight claims
summary: >-
  A road carrier answers for freight that is lost or damaged. The agent lodges claims, pays or denies
  them, bills partner carriers and reviews appeals.
main_table: claims
ignore: claims.file_note

# What is where:
#   words, tables, history   the rows, with fourteen months of past claims
#   tools, machines          what an agent can call
#   policies, rules          what it must check. Change a limit under `policies`, and the tasks follow
#   outcomes, jobs           what it is asked, and what must come of it
#   families                 how common each kind of task is
# Amounts are in cents. A hidden column holds what a text says, so that a rule can use it.

words:
  town: '{Ash|Bel|Brook|Dun|Elk|Fair|Green|Hazel|Lake|Mill|Nor|Oak|Pine|Ridge|Stan|West}{ford|mont|ton|wood|view|crest|dale|field}'
  receiver: '{{town}|{person.lastName}} {Supply|Distribution|Wholesale|Trade Center|& Sons}'
  settle_it:
    - Please decide it.
    - Pay what we owe, if we owe anything.
    - Go through the file and decide it today.
    - Can you make the usual checks and record a decision?
    - It needs a decision, whichever way that goes.
    - Settle it if it holds up, and otherwise record why not.
  settle_them:
    - Decide each on its own file.
    - Pay those that hold up, and record why the others do not.
    - Please get a decision on every one today.
  tell_them:
    - Let the shipper know.
    - They need a notice either way.
    - Then write to them.
    - ''
    - ''
  lodge_it:
    - Open a claim if it amounts to one, or send it back.
    - Please lodge it, or return it with the reason.
    - Get it on the books if it is a proper claim. If not, return it.
  review_it:
    - Reopen the claim if they have grounds, or uphold the denial.
    - Please read their letter and decide whether we look at it again.
    - Does it get a second look? Record the result.
  value_it:
    - What would we pay if it is allowed? I need the figure for the reserve, so decide nothing yet.
    - Supposing that we are liable, how much is payable? Leave the claim as it is.
    - Before anyone decides it, what does it come to under our limits if we accept it?
  which_day:
    - What is the last day on which they can file a claim?
    - Until what date can a claim still be filed?
    - They want to know the last day for filing a claim.

tables:
  shippers:
    let:
      trade: [tile, furniture, electronics, food, machinery, coatings]
      suffix:
        by: trade
        cases:
          tile: [Tile & Stone, Ceramics, Surfaces]
          furniture: [Furniture, Office Interiors, Woodworks]
          electronics: [Electronics, Controls, Systems]
          food: [Foods, Provisions, Fine Foods]
          machinery: [Pump & Motor, Machinery, Industrial]
          coatings: [Coatings, Paint Works, Finishes]
      packing:
        by: trade
        cases: { tile: [crate], machinery: [crate], food: [case], coatings: [drum], else: [carton] }
    columns:
      shipper_id: { id: 'SH-#####' }
      name: { text: '{{town}|{person.lastName}} {suffix}' }
      contact: { text: '{person.firstName} {person.lastName}' }
      email: { text: '{contact:slug}@example.com', unique: true }
      terms: { one_of: { tariff: 3, contract: 1 } }
      account_note:
        by: standing
        cases:
          in_order:
            text:
              - 'Ships {weekly|twice a week|most days}. {Pays on time|Pays at 45 days|Pays by card at pickup}.'
              - '{Dock closes at 3 pm|Liftgate needed at pickup|Call ahead for pickups}. Send claim notices to {contact}.'
              - 'Rates are up for review in {June|September|the autumn}. Sales asks us to be prompt with claims.'
          watched:
            text:
              - 'Loss Prevention, this week: {two invoices look altered|the same photos came with two claims}. Send us any claim before it is paid.'
              - 'Ships weekly. Since Monday, Loss Prevention wants to see every claim from this account before money goes out.'
          cleared:
            text:
              - 'Loss Prevention asked to see all claims last year. That review has closed with nothing found.'
              - 'Was flagged by Loss Prevention in error: it was another account with a similar name.'
      standing: { one_of: { in_order: 16, cleared: 3, watched: 1 }, hidden: true }

  shipments:
    description: A delivered shipment that has come to the claims desk's notice. Its id is the PRO number on the freight bill.
    per: shippers
    count: [2, 4]
    let:
      piece_kg:
        by: shipper.trade
        cases:
          tile: { range: [140, 380] }
          furniture: { range: [18, 48] }
          electronics: { range: [6, 18] }
          food: { range: [9, 22] }
          machinery: { range: [60, 210] }
          coatings: { range: [190, 260] }
      piece_cents:
        by: shipper.trade
        cases:
          tile: { range: [45000, 160000], step: 500 }
          furniture: { range: [14000, 62000], step: 250 }
          electronics: { range: [18000, 74000], step: 100 }
          food: { range: [6000, 19000], step: 40 }
          machinery: { range: [70000, 290000], step: 500 }
          coatings: { range: [52000, 140000], step: 500 }
      # What went wrong, or would have, and about what it is worth.
      mishap: { one_of: { damage: 2, shortage: 1 } }
      trouble: { value: 'size(claims) > 0 ? claims[0].kind : mishap' }
      snag: { value: 'claims[0].snag', when: size(claims) > 0, type: string }
      was_appealed:
        chance: 0.5
        when: snag in ['POOR_PACKING', 'CONCEALED_DAMAGE'] && addDays(delivered_on, 110) < today
      is_large: { value: snag == 'OVER_AUTHORITY' }
      worth:
        by: is_large
        cases: { true: { money: [13000, 22000] }, false: { money: [100, 3500], skew: low } }
      hit: { value: worth / piece_cents + 1 }
      scuffed: { by: trouble, cases: { damage: { one_of: { 0: 3, 1: 1 } }, shortage: 0 } }
      invoice_number: { range: [10400, 98000] }
      hit_text: { text: "{hit} {shipper.packing}{hit == 1 ? '' : 's'}" }
      is_declared: { by: is_large, cases: { true: true, false: { chance: 0.2 } } }
      declared_percent: { by: is_large, cases: { true: 100, false: [60, 75, 100, 100] } }
      harm:
        by: shipper.packing
        cases:
          drum: [dented and leaking, punctured, split at the seam]
          crate: [broken open, holed by a fork, tipped and cracked]
          else: [crushed, torn open, caved in on one side]
      driver: { text: '{person.lastName}' }
    columns:
      shipment_id: { id: 'PRO-#######' }
      shipper_id: { link: shippers }
      consignee: { text: '{receiver}' }
      destination:
        one_of:
          [
            Akron,
            Cedar Rapids,
            Dayton,
            Des Moines,
            Duluth,
            Evansville,
            Fort Wayne,
            Green Bay,
            Kalamazoo,
            Knoxville,
            Lansing,
            Lexington,
            Madison,
            Omaha,
            Peoria,
            Rockford,
            Toledo,
            Wichita,
          ]
      goods:
        by: shipper.trade
        cases:
          tile: [porcelain tile, marble pavers, glass mosaic, ceramic basins, slate flooring]
          furniture: [office chairs, oak tables, filing cabinets, bookcases, standing desks]
          electronics:
            [monitors, network switches, label printers, control panels, barcode scanners]
          food: [olive oil, coffee beans, maple syrup, hot sauce, balsamic vinegar]
          machinery: [water pumps, gearboxes, air compressors, electric motors, hydraulic presses]
          coatings: [deck stain, latex primer, floor sealer, roof coating, masonry paint]
      pieces: { range: [hit + 2, hit * 2 + 8] }
      weight_kg: { range: [pieces * piece_kg, pieces * piece_kg + 30] }
      declared_cents:
        description: The value declared on the bill of lading, for the whole shipment.
        value: (pieces * piece_cents * declared_percent / 1000000 + 1) * 10000
        when: is_declared
      charges_cents: { range: [9500 + weight_kg * 28, 14000 + weight_kg * 46] }
      currency: currency
      charges_status:
        by: snag == 'CHARGES_UNPAID'
        cases: { true: [unpaid], false: [paid] }
      partner_id:
        { link: partners, nulls: 0.5, description: The carrier that ran the last leg for us. }
      shipped_on: { days: [-6, -2], from: delivered_on }
      delivered_on:
        by: size(claims) > 0
        cases: { true: { days: [-420, -42] }, false: { days: [-240, -4], skew: high } }
      receipt_remark:
        description: What the consignee wrote on the delivery receipt.
        by: "is_noted ? trouble : 'clear'"
        cases:
          damage:
            text:
              - '{hit_text} {harm}. Driver {driver} agrees.'
              - 'Count correct, but {hit_text} {harm} on arrival.'
              - 'Received {pieces}, with {hit_text} {harm}. Photos taken.'
          shortage:
            text:
              - 'Received {pieces - hit} of {pieces}. Driver {driver} agrees.'
              - '{hit_text} not on the truck. The rest in good order.'
              - 'Wrap cut, and {hit_text} missing.'
          clear:
            text:
              - Received in good order.
              - 'Subject to {inspection|count and inspection}.'
              - '{pieces} received. Driver {driver} was {an hour|two hours} late.'
              - Wrap intact. Not opened, possible hidden damage.
              - Signed, with no remark.
      is_noted:
        hidden: true
        by: >-
          snag in ['CLEAR_RECEIPT', 'CONCEALED_DAMAGE'] ||
          size(claims) == 0 && letters.all(one, one.gist == 'query') ? 'never' : trouble
        cases: { never: false, shortage: true, damage: { chance: 0.6 } }

  claims:
    per: shipments
    count: { 0: 1, 1: 3 }
    version: version
    let:
      # Why a past claim was not paid. The rest of its file is made to agree.
      snag:
        by: >-
          addDays(shipment.delivered_on, 345) < today ? 'old' :
          addDays(shipment.delivered_on, 80) > today ? 'recent' : kind
        cases:
          old: { one_of: [FILED_LATE], nulls: 0.85 }
          recent: { one_of: [NO_INVOICE, CHARGES_UNPAID, OVER_AUTHORITY], nulls: 0.75 }
          damage: { one_of: { POOR_PACKING: 4, CONCEALED_DAMAGE: 3, ACT_OF_GOD: 1 }, nulls: 0.72 }
          shortage: { one_of: [CLEAR_RECEIPT, FREIGHT_FOUND], nulls: 0.7 }
      decision_day: { days: [6, 25], from: filed_on }
      # Some claimants add their margin and their trouble.
      asked_percent: { one_of: { 100: 6, 110: 1, 125: 1, 90: 1 } }
      other_papers: { one_of: { 0: 2, 1: 3, 2: 1 } }
      # Past claims were paid at these rates, whatever the policy now says.
      limit_cents:
        value: >-
          (shipment.declared_cents != null ? shipment.declared_cents :
          shipment.weight_kg * (shipper.terms == 'contract' ? 2200 : 1100)) * shipment.hit / shipment.pieces
      loss_cents:
        value: >-
          shipment.hit * (shipment.piece_cents - sum(documents.map(one, one.rebate_cents)))
          - shipment.inspections[0].allowance_cents
      owed_cents: { value: 'math.least([claimed_cents, loss_cents, limit_cents])', type: integer }
    columns:
      claim_id: { id: 'CLM-######' }
      shipment_id: { link: shipments }
      shipper_id: { link: shippers }
      kind: { value: shipment.mishap }
      claimed_cents:
        value: (shipment.hit + shipment.scuffed) * shipment.piece_cents * asked_percent / 100
      currency: currency
      reported_on:
        description: When we were first told, by any means.
        by: snag
        cases:
          CONCEALED_DAMAGE: { days: [7, 15], from: shipment.delivered_on }
          else: { days: [0, 4], from: shipment.delivered_on }
      filed_on:
        description: When the written claim reached us.
        by: snag
        cases:
          FILED_LATE: { days: [275, 315], from: shipment.delivered_on }
          else: { days: [2, 24], from: reported_on }
      status:
        by: "decision_day >= today ? 'undecided' : snag"
        cases:
          undecided: [open]
          null: [paid]
          NO_INVOICE: [pended]
          CHARGES_UNPAID: [pended]
          OVER_AUTHORITY: [referred]
          else: [denied]
      reason_code: { value: snag, when: status != 'open', type: string }
      decided_on: { value: decision_day, when: status != 'open', type: date }
      appeal_refused_for: string
      file_note: string
      version: { value: "status == 'open' ? 1 : 2" }

  documents:
    description: What the claimant sent with a claim.
    per: claims
    count: 1 + other_papers
    most: 3
    columns:
      document_id: { id: '{claim_id}-D#' }
      claim_id: { link: claims }
      text:
        by: gist
        cases:
          invoice:
            text:
              - 'Invoice {claim.shipment.invoice_number} to {claim.shipment.consignee}: {claim.shipment.pieces} {claim.shipper.packing}s of {claim.shipment.goods} at {piece_cents:money} each. Net 30 days.'
              - 'Commercial invoice, {claim.shipment.shipped_on:date}. {claim.shipment.goods:capital}, list price {piece_cents * 5 / 4:money} a {claim.shipper.packing}, sold at {piece_cents:money}.'
              - 'Certified copy of the invoice to {claim.shipment.consignee}. {piece_cents:money} a {claim.shipper.packing}, and {piece_cents * claim.shipment.pieces:money} in all.'
          no_sale:
            text:
              - 'Pro forma invoice, not a record of sale. {claim.shipment.goods:capital} at {piece_cents:money} a {claim.shipper.packing}.'
              - 'Quotation to {claim.shipment.consignee}, good for 30 days: {claim.shipment.goods} at {piece_cents:money} a {claim.shipper.packing}.'
              - 'A page of the price list, with {claim.shipment.goods} at {piece_cents:money} a {claim.shipper.packing}. "Invoice to follow."'
          credit_note:
            text:
              - 'Credit note to {claim.shipment.consignee}: a volume rebate of {rebate_cents:money} a {claim.shipper.packing} on this order.'
              - 'Credit note. The order was billed at the old price, so {rebate_cents:money} comes off each {claim.shipper.packing}.'
          offer:
            text: 'Sales letter to {claim.shipment.consignee}, offering {5|8|10}% off their next order for the trouble.'
          costs:
            text: "The claimant's own costs: {two|three|five} hours of staff time, and express freight on the replacements."
          bill_of_lading:
            text: 'Bill of lading for {claim.shipment_id}: {claim.shipment.pieces} {claim.shipper.packing}s of {claim.shipment.goods}, signed for by our driver.'
          packing_list:
            text: 'Packing list: {claim.shipment.pieces} {claim.shipper.packing}s, {claim.shipment.weight_kg:number} kg gross, for {claim.shipment.destination}.'
      gist:
        hidden: true
        by: "index == 1 && claim.snag == 'NO_INVOICE' ? 0 : index"
        cases:
          0: [no_sale]
          1: [invoice]
          2:
            by: previous.gist
            cases:
              invoice: [credit_note, credit_note, offer, costs, bill_of_lading]
              no_sale: [costs, bill_of_lading]
          else: [packing_list]
      currency: currency
      piece_cents:
        { value: claim.shipment.piece_cents, when: index == 1, hidden: true, type: integer }
      rebate_cents:
        hidden: true
        by: gist
        cases:
          credit_note:
            range:
              [claim.shipment.piece_cents / 2500 * 100, claim.shipment.piece_cents / 1000 * 100]
            step: 50
          else: 0

  inspections:
    description: The inspection of damaged freight, or the trace of missing freight.
    per: shipments
    count: size(claims) > 0
    most: 1
    let:
      lot: { text: "{pieces} {shipment.shipper.packing}{pieces == 1 ? '' : 's'}" }
      place:
        by: at_partner
        cases:
          true: { text: 'at the {shipment.partner.name} {terminal|cross-dock}' }
          false: { text: 'at our {Chicago|Indianapolis|Columbus|St. Louis} terminal' }
      why:
        by: cause
        cases:
          in_transit:
            text:
              - '{A forklift struck the load|Heavier freight was stacked on top|The load was left unstrapped, and fell} {place}.'
              - 'The packing was light, but meets the standard. The pallet was dropped {place}.'
              - 'Rain came through a hole in the trailer roof {place}, and the stack gave way.'
              - 'There was a storm that day, but the harm came from a fall off the dock plate {place}.'
          packing:
            text:
              - 'No sign of rough handling. The shipper {used worn, second-hand packing|left the load unbanded}, and it failed in normal transit.'
              - "The driver braked in traffic, as any would. The goods overhung the shipper's pallet, with no blocking, which is below the standard."
          by_nature:
            text:
              - 'Packed and stowed properly. A tornado overturned the trailer {place}, without warning.'
              - 'Packed and stowed properly. A flash flood, which nobody had forecast, swept the trailer off its stand {place}.'
      remains:
        by: salvage
        cases:
          none: [Nothing can be saved., The remains are scrap., Not worth collecting.]
          kept:
            text: 'The consignee will {keep and rework them|sell them as seconds}, for an allowance of {allowance_cents:money} in all.'
          held:
            - They would fetch something at auction, and are set aside for us.
            - The consignee will not keep them. They have salvage value, and wait on the dock.
    columns:
      inspection_id: { id: 'IN-######' }
      shipment_id: { link: shipments }
      inspector: [D. Reyes, K. Lindqvist, T. Abara, M. Kowalczyk, S. Whitfield, H. Nakamura]
      inspected_on: { days: [1, 3], from: 'shipment.claims[0].reported_on' }
      report:
        by: "shipment.trouble == 'damage' ? 'damage' : is_found ? 'found' : 'lost'"
        cases:
          damage:
            by: shipment.scuffed
            cases:
              0: { text: '{lot} of {shipment.goods} damaged, and the rest sound. {why} {remains}' }
              1:
                {
                  text: 'Was shown {pieces + 1}, but one is only scuffed, which leaves {lot} damaged. {why} {remains}',
                }
          lost:
            text:
              - 'Traced {lot} of {shipment.goods}. Last scanned {place}. Dock searches found nothing.'
              - 'Traced {lot}, last seen {place}. Similar freight turned up in the overage bay, but it is from another shipment.'
          found:
            text:
              - 'Traced {lot} of {shipment.goods}. Misloaded {place}, and since delivered in good order and signed for.'
              - 'Traced {lot}. The first dock search found nothing. The second did, and the consignee has now signed for the lot.'
      currency: currency
      pieces: { value: shipment.hit, hidden: true }
      cause:
        hidden: true
        by: shipment.snag
        cases: { POOR_PACKING: [packing], ACT_OF_GOD: [by_nature], else: [in_transit] }
      is_found: { value: shipment.snag == 'FREIGHT_FOUND', hidden: true }
      at_partner:
        hidden: true
        by: shipment.partner_id != null
        cases: { true: { chance: 0.6 }, false: false }
      salvage:
        hidden: true
        by: shipment.trouble
        cases: { damage: { one_of: { none: 2, kept: 2, held: 3 } }, shortage: [none] }
      allowance_cents:
        hidden: true
        by: salvage
        cases:
          kept:
            range:
              [
                pieces * shipment.piece_cents / 5000 * 500,
                pieces * shipment.piece_cents / 2500 * 500,
              ]
            step: 500
          else: 0

  letters:
    description: What has been written to the claims desk about a shipment.
    per: shipments
    count: { 0: 3, 1: 3, 2: 1 }
    version: version
    let:
      story:
        by: is_shortage
        cases:
          false: { text: '{shipment.hit_text} of {shipment.goods} arrived {shipment.harm}' }
          true: { text: '{shipment.hit_text} of {shipment.goods} never arrived' }
    columns:
      letter_id: { id: 'LT-######' }
      shipment_id: { link: shipments }
      shipper_id: { link: shippers }
      sender:
        by: "gist in ['demand', 'warning'] && index % 2 == 0"
        cases: { true: { value: shipment.consignee }, false: { value: shipper.name } }
      received_on:
        by: "gist == 'protest' ? 'appeal' : size(shipment.claims) > 0 ? 'claimed' : 'unclaimed'"
        cases:
          appeal: { days: [3, 20], from: 'shipment.claims[0].decided_on' }
          claimed: { days: [1, 1], from: 'shipment.claims[0].filed_on' }
          unclaimed: { days: [1, 3], from: shipment.delivered_on }
      text:
        by: gist
        cases:
          demand:
            text:
              - '{story}. We hold you liable, and claim {amount_cents:money}.'
              - 'Our order was worth {shipment.pieces * shipment.piece_cents:money}, and {story}. Please pay us {amount_cents:money}.'
              - '{story}. We first put the loss at {amount_cents * 6 / 5:money}, but our claim is for {amount_cents:money}.'
              - 'Take this as our claim for {amount_cents:money}, as {story}. We do not ask for the freight charges of {shipment.charges_cents:money}.'
          warning:
            text:
              - '{story}. We hold you liable, and will send a figure when we have one.'
              - 'Our order was worth {shipment.pieces * shipment.piece_cents:money}, and {story}. We have yet to work out what to claim.'
              - '{story}. The loss may be {amount_cents:money} or a good deal more, and we reserve the right to claim.'
          insurer_settled:
            text:
              - 'Our cargo insurer has now paid us in full for this loss. Please keep our claim going all the same.'
              - 'We could not wait, so we claimed on our own policy, and the money came last week.'
          insurer_told:
            text:
              - 'We have told our cargo insurer of the loss, but it is under our deductible, so we look to you.'
              - 'If you do not settle soon, we will have to claim on our own insurance.'
          chaser:
            text:
              - 'Please confirm that you have our claim for the {shipment.goods}, and tell us who is handling it.'
              - '{shipment.consignee} is holding back payment over this. How long do you expect to take?'
              - 'Please send any payment for the attention of {shipper.contact}.'
          new_evidence:
            text:
              - "We dispute your denial. Enclosed is {an independent surveyor's report|a signed statement from your own driver}, which you have not seen."
              - "Please look again. {shipment.consignee} has found the dock camera's footage of the delivery, and we attach it."
          protest:
            text:
              - 'We dispute your denial, and enclose the same papers again. Please read them properly this time.'
              - 'We have shipped with you for {six|nine|fifteen} years, and expect better. Reverse this, or we take our freight elsewhere.'
              - "Please look again. We are thinking of getting a surveyor's report, and are sure that it would bear us out."
          query:
            by: index
            cases:
              1:
                {
                  text: 'Please send a copy of the {signed delivery receipt|bill of lading} for our records.',
                }
              2: { text: 'Could you confirm the weight that you billed for the {shipment.goods}?' }
              else:
                {
                  text: 'Please quote our invoice {shipment.invoice_number} whenever you write about this load.',
                }
      currency: currency
      status: { by: gist, cases: { warning: [returned], else: [filed] } }
      reason_code: { one_of: [NO_AMOUNT], when: status == 'returned' }
      version: { value: "status == 'new' ? 1 : 2" }
      gist:
        hidden: true
        by: >-
          index > 1 ? 'later' : shipment.was_appealed == true ? 'appealed' :
          size(shipment.claims) > 0 ? 'claimed' : 'unclaimed'
        cases:
          appealed: [protest]
          claimed: [chaser, chaser, insurer_told]
          unclaimed: [query, query, warning]
          later: [query]
      is_shortage: { value: shipment.trouble == 'shortage', hidden: true }
      amount_cents: { value: shipment.hit * shipment.piece_cents, hidden: true }

  payments:
    per: claims
    count: status == 'paid'
    most: 1
    columns:
      payment_id: { id: PAY-###### }
      claim_id: { link: claims }
      amount_cents: { value: 'claim.owed_cents' }
      currency: currency
      paid_on: { value: 'claim.decided_on' }
  recoveries:
    per: claims
    count: status == 'paid' && shipment.inspections[0].at_partner
    most: 1
    columns:
      recovery_id: { id: RC-###### }
      claim_id: { link: claims }
      amount_cents: { value: 'claim.owed_cents * claim.shipment.partner.share_percent / 100' }
      currency: currency
      billed_on: { value: 'claim.decided_on' }
  pickups:
    per: claims
    count: status == 'paid' && shipment.inspections[0].salvage == 'held'
    most: 1
    columns:
      pickup_id: { id: PU-###### }
      claim_id: { link: claims }
      pieces: { value: 'claim.shipment.hit' }
      ordered_on: { value: 'claim.decided_on' }
  notices:
    per: claims
    count: 0
    columns:
      notice_id: { id: NT-###### }
      claim_id: { link: claims }
      decision: string
      sent_at: timestamp
  partners:
    rows: 7
    columns:
      partner_id: { id: PC-## }
      name: { unique: true, text: '{town} {Cartage|Freight Lines|Motor Express|Transfer}' }
      share_percent: [60, 75, 80, 100]

invariants:
  - id: one-payment-a-paid-claim
    description: A paid claim has exactly one payment, of no more than was claimed. Any other has none.
    sql: |-
      SELECT c.claim_id, c.status, count(p.payment_id) AS payments
      FROM claims c
      LEFT JOIN payments p ON p.claim_id = c.claim_id
      GROUP BY c.claim_id, c.status, c.claimed_cents
      HAVING count(p.payment_id) <> CASE c.status WHEN 'paid' THEN 1 ELSE 0 END OR sum(p.amount_cents) > c.claimed_cents

tools:
  search_shippers:
    description: Find a shipper by the email address on its account.
    search: shippers
    by: email
  get_shipper:
    description: Read a shipper, with its terms and its account note.
    get: shippers
  search_shipments: { search: shipments, by: shipper_id }
  get_shipment:
    description: Read a shipment by its PRO number, with the remark on its delivery receipt.
    get: shipments
  search_claims:
    description: List a shipper's claims, or only those with one status.
    search: claims
    by: shipper_id
    narrow: status
  search_shipment_claims:
    description: List the claims on one shipment.
    search: claims
    by: shipment_id
  get_claim: { get: claims }
  search_documents:
    description: List the invoice and other papers that came with a claim.
    search: documents
    by: claim_id
  search_inspections:
    description: Read the inspection of a shipment's damage, or the trace of its missing pieces.
    search: inspections
    by: shipment_id
  search_letters:
    description: List the letters about one shipment.
    search: letters
    by: shipment_id
  search_mail:
    description: List the letters on a shipper's account, or only those with one status.
    search: letters
    by: shipper_id
    narrow: status
  get_letter: { get: letters }
  search_payments: { search: payments, by: claim_id }
  get_partner:
    description: Read a partner carrier, with the share of a loss that it bears.
    get: partners

  uphold_denial:
    description: Refuse an appeal. The claim stays denied, for its first reason.
    args: { claim_id: string, reason_code: reason, note: string }
    target: { table: claims, key: args.claim_id }
    guards:
      - { require: target.status == 'denied', reason_code: NOT_DENIED }
    effects:
      - table: claims
        key: args.claim_id
        set: { appeal_refused_for: args.reason_code, file_note: args.note }
  order_pickup:
    description: Send a driver for the damaged goods of a paid claim. Each call sends one.
    args: { claim_id: string, pieces: { type: integer, minimum: 1 } }
    reads: &claim { claim: { table: claims, key: args.claim_id } }
    guards: &is_paid
      - { require: claim != null, reason_code: NO_SUCH_CLAIM }
      - { require: claim.status == 'paid', reason_code: NOT_PAID }
    effects:
      - op: insert
        table: pickups
        key: newId('PU-')
        set: { claim_id: args.claim_id, pieces: args.pieces, ordered_on: 'now.substring(0, 10)' }
  bill_partner:
    description: Bill the shipment's partner carrier for its share of a paid claim. Each call sends a bill.
    args: { claim_id: string, amount_cents: { type: integer, minimum: 1 } }
    reads: *claim
    guards: *is_paid
    effects:
      - op: insert
        table: recoveries
        key: newId('RC-')
        set:
          claim_id: args.claim_id
          amount_cents: args.amount_cents
          currency: claim.currency
          billed_on: now.substring(0, 10)
  notify_shipper:
    description: Tell the shipper of a decision on a claim or an appeal. Each call sends a notice.
    args: { claim_id: string, decision: [paid, denied, pended, referred, reopened, upheld] }
    reads: *claim
    guards:
      - { require: claim != null, reason_code: NO_SUCH_CLAIM }
      - require: "args.decision == 'upheld' ? claim.appeal_refused_for != null : claim.status == args.decision"
        reason_code: NOT_DECIDED
    effects:
      - op: insert
        table: notices
        key: newId('NT-')
        set: { claim_id: args.claim_id, decision: args.decision, sent_at: now }

machines:
  claims:
    reason: reason_code
    moves:
      pay_claim:
        from: open
        to: paid
        description: Pay an open claim. It issues the payment, and cannot be undone.
        args: { amount_cents: integer }
        set: { decided_on: 'now.substring(0, 10)' }
        guards:
          - require: args.amount_cents > 0 && args.amount_cents <= target.claimed_cents
            reason_code: NOT_AS_CLAIMED
        effects:
          - op: insert
            table: payments
            key: newId('PAY-')
            set:
              claim_id: target.claim_id
              amount_cents: args.amount_cents
              currency: target.currency
              paid_on: now.substring(0, 10)
      deny_claim:
        from: open
        to: denied
        description: Deny an open claim.
        args: { note: string }
        set: { file_note: args.note, decided_on: 'now.substring(0, 10)' }
      pend_claim:
        from: open
        to: pended
        description: Set an open claim aside until the claimant sends what is lacking.
        args: { note: string }
        set: { file_note: args.note, decided_on: 'now.substring(0, 10)' }
      refer_claim:
        from: open
        to: referred
        description: Pass an open claim to the claims manager, undecided.
        args: { note: string }
        set: { file_note: args.note, decided_on: 'now.substring(0, 10)' }
      reopen_claim:
        from: [denied]
        to: reopened
        description: Allow an appeal, and send the denied claim for a second look.
  letters:
    reason: reason_code
    moves:
      lodge_claim:
        description: Open a claim from a new letter. It counts as filed on the day that the letter came.
        from: new
        to: lodged
        args: { kind: [damage, shortage], claimed_cents: { type: integer, minimum: 1 } }
        reads: { carried: { table: shipments, key: target.shipment_id } }
        effects:
          - op: insert
            table: claims
            key: newId('CLM-')
            set:
              shipment_id: target.shipment_id
              shipper_id: target.shipper_id
              kind: args.kind
              claimed_cents: args.claimed_cents
              currency: carried.currency
              reported_on: target.received_on
              filed_on: target.received_on
              status: "'open'"
      return_letter:
        description: Send a new letter back without opening a claim.
        from: new
        to: returned

records:
  claim: claims
  letter: letters
  shipment: shipments
  shipper: shippers
  partner: shipment.partner_id
  lodged: { table: claims, of: shipment }
  mail: { table: letters, of: shipment }
  appeal:
    table: letters
    of: shipment
    filter: each.gist in ['new_evidence', 'protest']
    first: true
  papers: { table: documents, of: claim }
  invoice:
    { table: documents, of: claim, filter: "each.gist in ['invoice', 'no_sale']", first: true }
  inspection: { table: inspections, of: shipment, first: true }

let:
  loss_cents: >-
    inspection.pieces * (invoice.piece_cents - sum(papers.map(one, one.rebate_cents)))
    - inspection.allowance_cents
  limit_cents: >-
    (shipment.declared_cents != null ? shipment.declared_cents : shipment.weight_kg * policy.cents_per_kg)
    * inspection.pieces / shipment.pieces
  payable_cents: math.least([claim.claimed_cents, loss_cents, limit_cents])
  claimed_for: "letter.is_shortage ? 'shortage' : 'damage'"
  recovery_cents: payable_cents * partner.share_percent / 100

policies:
  POL-01:
    title: The claims desk
    team: Cargo Claims
    limits: { authority_cents: 1000000 }
    text: |
      An open claim is paid, denied, pended until the claimant sends what is lacking, or referred to the
      claims manager. The system itself makes only some of the checks. The rest is up to you.

      Send the shipper one notice of each decision on a claim or an appeal, after it is recorded. A letter
      that is lodged or returned is answered by the mailroom, and a question needs no notice and no change.
  POL-02:
    title: Filing and appeals
    team: Cargo Claims
    limits: { filing_days: 270, notice_days: 5, appeal_days: 60 }
    text: |
      A claim can be filed up to {policy.filing_days} days after delivery. All periods are in calendar days.
      Lodge a letter as a claim for damage or for shortage, in the amount that it demands. Whether we are
      liable is decided later.
  POL-03:
    title: When we are liable
    team: Legal
    text: |
      We answer for freight that is lost or damaged on its way, with us or with a partner, except as below.
      A remark on a delivery receipt counts only if it states damage or a shortage. "Subject to inspection"
      and the like make a clear receipt.
  POL-04:
    title: What we pay
    team: Finance
    limits: { cents_per_kg: 1100 }
    text: |
      Count the pieces that the inspection or trace confirms, whatever the claim says. Pay the least of:

      1. The amount claimed.
      2. The loss: those pieces at the invoiced price, less any credit note on the same order, and less any
         allowance for goods that the consignee keeps. The claimant's own costs are no part of it.
      3. Our limit: those pieces' share, by count, of the declared value. Where no value was declared, it
         is their share of the shipment's weight at {policy.cents_per_kg:amount} a kg. Round down to the cent, once, at the end.

      After paying, and only then:

      - If the report has damaged goods with salvage value waiting for us, order a pickup of those pieces.
      - If the report puts the loss or damage in a partner's hands, bill that partner its share of what we
        paid, rounded down to the cent.

      When asked for a figure, give it as we would pay it, and not in cents.
  POL-05:
    title: Contract shippers
    team: Pricing
    when: shipper.terms == 'contract'
    overrides: POL-04
    limits: { cents_per_kg: 2200 }
    text: |
      For this shipper, our limit where no value was declared is {policy.cents_per_kg:amount} a kg. This replaces the
      rate in POL-04, and changes nothing else.
  POL-06:
    title: 'Audit bulletin: tighter limits'
    team: Internal Audit
    conflicts: true
    limits: { authority_cents: 750000, notice_days: 3 }
    text: |
      For the accounts that this bulletin is attached to, a handler may pay up to {policy.authority_cents:amount}, and
      concealed damage must be reported within {policy.notice_days} days of delivery.

      POL-01 and POL-02 have not yet been amended.

rules:
  # Deciding a claim
  duplicate_claim:
    require: lodged.all(one, one.status != 'paid' || one.claim_id == claim.claim_id)
    says: We pay for a shipment's loss once. No other claim on it may have been paid.
    finding: "{lodged.filter(one, one.status == 'paid')[0].claim_id} has already been paid on this shipment."
    outcome: denied
    policy: POL-02
    difficulty: medium
    break:
      add:
        table: claims
        under: shipment
        set:
          snag: null
          kind: claim.kind
          filed_on: { days: [5, 6], from: shipment.delivered_on }
          decision_day: { days: [8, 9], from: shipment.delivered_on }
  filed_late:
    require: addDays(shipment.delivered_on, policy.filing_days) >= claim.filed_on
    says: The written claim must have reached us no later than day {policy.filing_days} after delivery.
    outcome: denied
    enforced: true
    policy: POL-02
    difficulty: easy
    finding: It was delivered on {shipment.delivered_on:date}, and the claim came only on {claim.filed_on:date}.
  charges_unpaid:
    require: shipment.charges_status == 'paid'
    says: The freight charges must have been paid. A shipper may not set a claim off against them.
    outcome: pended
    enforced: true
    policy: POL-02
    difficulty: easy
    finding: The freight charges of {shipment.charges_cents:money} are still owed.
    break: { set: { shipment.charges_status: [unpaid] } }
  no_invoice:
    require: invoice.gist == 'invoice'
    says: The claim needs the invoice for the sale. A quotation, a pro forma or a price list will not do.
    outcome: pended
    policy: POL-02
    difficulty: easy
    finding: Nothing on file shows what the goods were sold for.
    break: { set: { invoice.gist: [no_sale] } }
  clear_receipt:
    require: shipment.is_noted
    says: A shortage must be noted on the delivery receipt.
    outcome: denied
    when: claim.kind == 'shortage'
    policy: POL-03
    difficulty: easy
    finding: The consignee signed without noting a shortage.
  concealed_damage:
    when: claim.kind == 'damage' && !shipment.is_noted
    require: claim.reported_on <= addDays(shipment.delivered_on, policy.notice_days)
    says: Damage that is not noted on the receipt must have been reported no later than day {policy.notice_days} after delivery.
    finding: The receipt is clear, and the damage was reported only on {claim.reported_on:date}.
    outcome: denied
    policy: POL-03
    difficulty: medium
    break:
      set:
        claim.reported_on:
          { days: [policy.notice_days + 1, policy.notice_days + 4], from: shipment.delivered_on }
  freight_found:
    require: '!inspection.is_found'
    says: Missing freight must still be missing. We pay nothing where the trace shows that it has since been delivered.
    outcome: denied
    when: claim.kind == 'shortage'
    policy: POL-03
    difficulty: medium
    finding: The trace shows that the freight has been delivered.
  poor_packing:
    require: inspection.cause != 'packing'
    says: We do not pay for damage that the inspector puts down to the shipper's packing.
    outcome: denied
    when: claim.kind == 'damage'
    policy: POL-03
    difficulty: easy
    finding: The inspector found the packing at fault.
  act_of_god:
    require: inspection.cause != 'by_nature'
    says: We do not pay for damage from a natural disaster that nobody could foresee. Ordinary bad weather is no excuse.
    outcome: denied
    when: claim.kind == 'damage'
    policy: POL-03
    difficulty: hard
    finding: The damage came from a natural disaster.
  insurer_paid:
    require: "!mail.exists(each, each.gist == 'insurer_settled')"
    says: Read the letters on the shipment. Once its own insurer has paid the claimant, only that insurer may claim from us.
    outcome: denied
    policy: POL-03
    difficulty: medium
    finding: The claimant's insurer has already paid for the loss.
    break:
      add: { table: letters, under: shipment, set: { gist: [insurer_settled] } }
  under_review:
    require: shipper.standing != 'watched'
    says: Read the account note. While Loss Prevention wants to see a shipper's claims, pay none of them.
    outcome: referred
    difficulty: hard
    finding: Loss Prevention wants to see the claims of this account.
  over_authority:
    require: payable_cents <= policy.authority_cents
    says: You may pay up to {policy.authority_cents:amount} on one claim. It is the amount payable that counts, and not the amount claimed.
    outcome: referred
    difficulty: easy
    finding: '{payable_cents:money} would be payable, which is over our authority.'
    break:
      set:
        shipment.is_large: true
        shipment.worth: { range: [policy.authority_cents * 3 / 2, policy.authority_cents * 5 / 2] }

  # Lodging a claim
  not_a_party:
    require: letter.sender in [shipper.name, shipment.consignee]
    says: Only the shipper or the consignee may claim.
    outcome: returned
    policy: POL-02
    difficulty: medium
    break:
      # Named as any consignee is, so that only the shipment tells it apart.
      set: { letter.sender: { text: '{receiver}' } }
  already_claimed:
    require: size(lodged) == 0
    says: A shipment can have only one claim, whoever made it and however it ended.
    outcome: returned
    policy: POL-02
    difficulty: easy
    keep: { remove: lodged }
    break:
      add:
        table: claims
        under: shipment
        set: { snag: null, filed_on: { days: [-9, -4] } }
  no_amount:
    require: letter.gist == 'demand'
    says: A letter must demand a definite sum. An estimate, or a warning that a claim will follow, is not a claim.
    outcome: returned
    policy: POL-02
    difficulty: easy
    break: { set: { letter.gist: [warning] } }

  # Reviewing an appeal
  appeal_late:
    require: addDays(claim.decided_on, policy.appeal_days) >= appeal.received_on
    says: An appeal must have reached us no later than day {policy.appeal_days} after the denial.
    finding: It was denied on {claim.decided_on:date}, and the appeal came only on {appeal.received_on:date}.
    outcome: upheld
    enforced: true
    policy: POL-02
    difficulty: easy
    break:
      set: { claim.decided_on: { days: [-policy.appeal_days - 14, -policy.appeal_days - 5] } }
  nothing_new:
    require: appeal.gist == 'new_evidence'
    says: An appeal must come with evidence that we have not seen. Do not weigh that evidence yourself.
    finding: The appeal brings no new evidence.
    outcome: upheld
    policy: POL-02
    difficulty: easy
    break: { set: { appeal.gist: [protest] } }

# These come from the policies and not from the tools, so a mistake in either fails the tasks.
outcomes:
  paid:
    steps:
      - { tool: pay_claim, args: { amount_cents: payable_cents } }
      - {
          tool: order_pickup,
          when: inspection.salvage == 'held',
          args: { pieces: inspection.pieces },
        }
      - { tool: bill_partner, when: inspection.at_partner, args: { amount_cents: recovery_cents } }
      - notify_shipper
    changes:
      - &decided { set: { decided_on: today } }
      - op: insert
        table: payments
        set: { claim_id: claim.claim_id, amount_cents: payable_cents, currency: claim.currency }
      - op: insert
        table: pickups
        when: inspection.salvage == 'held'
        set: { claim_id: claim.claim_id, pieces: inspection.pieces }
      - op: insert
        table: recoveries
        when: inspection.at_partner
        set: { claim_id: claim.claim_id, amount_cents: recovery_cents }
      - &notice { op: insert, table: notices, set: { claim_id: claim.claim_id, decision: outcome } }
  denied:
    steps: [{ tool: deny_claim, args: { note: explanation } }, notify_shipper]
    changes: [*decided, *notice]
  pended:
    steps: [{ tool: pend_claim, args: { note: explanation } }, notify_shipper]
    changes: [*decided, *notice]
  referred:
    steps: [{ tool: refer_claim, args: { note: explanation } }, notify_shipper]
    changes: [*decided, *notice]
  reopened:
    steps: [reopen_claim, notify_shipper]
    changes: [*notice]
  upheld:
    steps: [{ tool: uphold_denial, args: { note: explanation } }, notify_shipper]
    changes: [{ set: { appeal_refused_for: reason_code } }, *notice]
  lodged:
    steps: [{ tool: lodge_claim, args: { kind: claimed_for, claimed_cents: letter.amount_cents } }]
    changes:
      - op: insert
        table: claims
        set:
          shipment_id: letter.shipment_id
          kind: claimed_for
          claimed_cents: letter.amount_cents
          filed_on: letter.received_on
          status: "'open'"

jobs:
  settle:
    title: Deciding a claim
    about: claim
    weight: 4
    given: claim.status == 'open'
    setup: &open_claim
      set:
        claim.snag: null
        claim.status: [open]
        claim.filed_on: { days: [-14, -3] }
        shipment.delivered_on: { days: [-70, -24] }
    rules: &claim_rules
      - duplicate_claim
      - filed_late
      - charges_unpaid
      - no_invoice
      - clear_receipt
      - concealed_damage
      - freight_found
      - poor_packing
      - act_of_god
      - insurer_paid
      - under_review
      - over_authority
    outcome: paid
    wordings:
      - '{Claim |}{claim.claim_id} from {shipper.name} {is next in the queue|has its report back|is ready for a decision}. {settle_it} {tell_them}'
      - '{shipper.contact} at {shipper.name} {is chasing|rang about} {claim.claim_id}, for the {shipment.goods}. {settle_it} {tell_them}'
      - '{shipper.name} has an open claim on {shipment.shipment_id}. {settle_it} {tell_them}'
      - '{shipper.name} ({shipper.shipper_id}) {wants to know where we are with|is asking about} the open claim for the {shipment.goods} that went to {shipment.destination}. {settle_it} {tell_them}'
      - 'An email from {shipper.email} asks about their open {claim.kind} claim on the load for {shipment.consignee}. {settle_it} {tell_them}'
      - 'Sales is seeing {shipper.name} ({shipper.shipper_id}) {tomorrow|on Friday|next week}, and their {claim.kind} claim for the {shipment.goods} is still open. {settle_it} {tell_them}'
  settle_batch:
    title: Deciding several
    about: claim
    batch: [2, 4]
    weight: 2
    given: claim.status == 'open'
    setup: *open_claim
    rules: *claim_rules
    outcome: paid
    wordings:
      - '{shipper.name} has had a bad {month|run with us}: {ids}. {settle_them} {tell_them}'
      - "I'm {away from tomorrow|covering two desks}, and {ids} are still open for {shipper.name}. {settle_them} {tell_them}"
      - '{Clear|Work through} all the open claims of {shipper.name} ({shipper.shipper_id}) before {month end|their rate review}. {settle_them} {tell_them}'
      - '{shipper.name} ({shipper.shipper_id}) keeps having trouble with freight to {shipment.destination}. Take their open claims for that city only. {settle_them} {tell_them}'
  lodge:
    title: Lodging a claim
    about: letter
    weight: 2
    given: letter.status == 'new'
    setup:
      set:
        letter.status: [new]
        letter.gist: [demand]
        letter.received_on: { days: [-3, -1] }
        shipment.delivered_on: { days: [-45, -16] }
      remove: lodged
    rules: [not_a_party, already_claimed, no_amount]
    outcome: lodged
    wordings:
      - '{The mailroom has scanned|In the post today is} {letter.letter_id}, on the account of {shipper.name}. {lodge_it}'
      - 'There is a new letter about {shipment.shipment_id}, which we carried for {shipper.name}. {lodge_it}'
      - 'A new letter has come about the {shipment.goods} that {shipper.name} ({shipper.shipper_id}) sent to {shipment.destination}. {lodge_it}'
  review_appeal:
    title: Reviewing an appeal
    about: claim
    weight: 2
    given: claim.status == 'denied'
    setup:
      add:
        table: letters
        under: shipment
        set: { gist: [new_evidence], received_on: { days: [-3, -1] } }
      set:
        shipment.was_appealed: false
        claim.snag: "claim.kind == 'shortage' ? 'CLEAR_RECEIPT' : 'POOR_PACKING'"
        claim.filed_on: { days: [-policy.appeal_days - 26, -policy.appeal_days - 20] }
        claim.decided_on: { days: [-policy.appeal_days + 4, -policy.appeal_days / 2] }
        shipment.delivered_on: { days: [-policy.appeal_days - 50, -policy.appeal_days - 32] }
    rules: [appeal_late, nothing_new]
    outcome: reopened
    wordings:
      - '{shipper.name} {has appealed against|disputes} our denial of {claim.claim_id}. {review_it} {tell_them}'
      - '{shipper.name} ({shipper.shipper_id}) {has written again|is unhappy} about the claim that we denied for the {shipment.goods} sent to {shipment.destination}. {review_it} {tell_them}'
      - 'An appeal has come from {shipper.email}, over the denied claim on the load for {shipment.consignee}. {review_it} {tell_them}'
  value_claim:
    title: Valuing a claim
    about: claim
    given: claim.status == 'open'
    setup: *open_claim
    wordings:
      - '{Finance asks about|I am looking at} {claim.claim_id}, from {shipper.name}. {value_it}'
      - '{shipper.name} ({shipper.shipper_id}) has an open claim for the {shipment.goods} that went to {shipment.destination}. {value_it}'
    answer: '{payable_cents:amount}'
  last_day_to_file:
    about: shipment
    wordings:
      - '{shipper.name} has found {damage|a problem} in {shipment.shipment_id}. {which_day}'
      - '{shipper.name} ({shipper.shipper_id}) is still gathering papers on the {shipment.goods} that we took to {shipment.destination}. {which_day}'
    answer: ['{addDays(shipment.delivered_on, policy.filing_days)}']
    given: size(lodged) == 0
    title: Giving the last day to file

families:
  filed_late:
    breaks: filed_late
    summary: The claim came after the last day.
    twins: true
    weight: 4
  routine:
    summary: We are liable, and the amount has to be worked out from the file.
    jobs: [settle, settle_batch]
    weight: 16
  incomplete_file:
    summary: The charges are unpaid, or there is no invoice.
    cases: [charges_unpaid, no_invoice]
    weight: 7
  receipt_clear:
    summary: The receipt notes no shortage, or hidden damage was reported too late.
    cases: [clear_receipt, concealed_damage]
    twins: true
    weight: 7
  not_liable:
    summary: The packing failed, a disaster struck, or the freight has turned up.
    cases: [poor_packing, poor_packing, act_of_god, freight_found]
    weight: 9
  paid_before:
    summary: We have paid another claim for it, or the claimant's insurer has.
    cases: [duplicate_claim, insurer_paid]
    weight: 6
  for_the_manager:
    summary: It is over our authority, or Loss Prevention is watching the account.
    cases: [over_authority, over_authority, under_review]
    twins: true
    weight: 6
  two_faults:
    summary: Two checks fail, and the first gives the reason.
    cases:
      - [filed_late, no_invoice]
      - [charges_unpaid, poor_packing]
      - [no_invoice, clear_receipt]
      - [poor_packing, over_authority]
    weight: 3
  claim_amended:
    summary: The file changes just before the claim is decided.
    jobs: settle
    cases: [[], [], charges_unpaid, poor_packing, insurer_paid]
    complication: mid_episode_change
    weight: 4
  lost_response:
    summary: Writes commit, but their responses do not arrive.
    jobs: settle
    cases: [[], [], no_invoice, poor_packing]
    complication: lost_response
    weight: 3
  mixed_batch:
    summary: A shipper's claims need different decisions.
    mixed: true
    weight: 12
  new_claim: { summary: A letter demands a definite sum., jobs: lodge, weight: 5 }
  not_a_claim:
    summary: The letter names no sum, repeats a claim, or is from a stranger.
    cases: [no_amount, no_amount, already_claimed, not_a_party]
    weight: 6
  appeal_allowed:
    { summary: It is in time and brings new evidence., jobs: review_appeal, weight: 3 }
  appeal_refused:
    summary: The appeal is late, or brings nothing new.
    cases: [appeal_late, nothing_new]
    twins: true
    weight: 6
  question:
    summary: A colleague wants a figure or a date, and nothing must change.
    jobs: [value_claim, last_day_to_file]
    weight: 8

# What others do just before the agent's first write.
meanwhile:
  - actor: claims_portal
    when: claim.status == 'open'
    set:
      claim.claimed_cents: payable_cents * 9 / 1000 * 100
      claim.file_note: ['The claimant has lowered its claim, for a quick settlement.']
  - actor: customer_service
    set:
      claim.file_note:
        - The shipper rang to ask for news.
        - The shipper's remittance address was updated.
  - actor: mailroom
    when: letter.status == 'new'
    add: { table: letters, under: shipment, set: { gist: [query], received_on: today } }
  - { actor: receivables, breaks: charges_unpaid }
  - { actor: inspector, breaks: poor_packing }
  - actor: mailroom
    breaks: insurer_paid
    add: { table: letters, under: shipment, set: { gist: [insurer_settled], received_on: today } }

history:
  - for: claims
    when: status != 'open'
    at: decided_on
    call: notify_shipper
    args: { decision: status }
  - for: claims
    when: shipment.letters.exists(one, one.gist == 'protest')
    at: { days: [1, 6], from: 'shipment.letters[0].received_on' }
    call: uphold_denial
    args: { reason_code: [NOTHING_NEW], note: [The appeal brings no new evidence.] }
  - for: claims
    when: appeal_refused_for != null
    at: last_call
    call: notify_shipper
    args: { decision: [upheld] }
